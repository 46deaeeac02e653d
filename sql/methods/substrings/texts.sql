-- One row per document that is cut: what is left of it.
{{ config(scope='shard') }}

with losses as (
    select doc_id, list(struct_pack(start_byte, end_byte) order by start_byte) as spans
    from {{ ref('cuts') }}
    where may_be_in_shard(doc_id)
    group by doc_id
)

select doc_id, len(spans) as cuts, cut_bytes(text, spans) as text
from {{ ref(var('source')) }}
inner join losses using (doc_id)
