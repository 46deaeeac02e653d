-- One row per file that is left for near deduplication.
{{ config(scope='shard', materialized='view') }}

select doc_id
from {{ ref('passed') }}
inner join {{ ref('signals') }} using (doc_id)
anti join (from {{ ref('exact_duplicates') }} where may_be_in_shard(doc_id)) using (doc_id)
where tokens >= {{ var('min_tokens') }}
