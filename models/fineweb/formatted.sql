-- One row per document that passes the filters: its text, repaired.
{{ config(scope='shard', materialized='table' if var('repair') else 'view') }}

select
    doc_id,
    records.url,
    records.collection,
    {% if var('repair') %}without_symbol_lines(repair_text(c4.text)) as text{% else %}c4.text{% endif %}
from {{ ref('c4') }} as c4
inner join (select doc_id, url, collection from {{ ref('raw.records') }}) as records using (doc_id)
where doc_id in (select filtered.doc_id from {{ ref('filtered') }} as filtered where len(filtered.reasons) = 0)
