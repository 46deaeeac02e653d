-- One row per document that is left for near deduplication.
{{ config(scope='shard', materialized='view') }}

select doc_id
from {{ ref('after_url') }}
anti join (from {{ ref('exact_duplicates') }} where may_be_in_shard(doc_id)) using (doc_id)
