-- One row per member, in the order that lets a shard find its own.

select doc_id, text from {{ ref('joined') }} order by doc_id
