-- One row per document that leaves the step.
{{ config(scope='shard', materialized='view') }}

select documents.* replace (coalesce(changes.text, documents.text) as text)
from {{ ref(var('source')) }} as documents
inner join {{ ref('changes') }} as changes on documents.doc_id = changes.doc_id
where changes.bytes_out is not null
