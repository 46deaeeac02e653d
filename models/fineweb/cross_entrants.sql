-- One row per document that takes part in it.
{{ config(scope='shard', materialized='view') }}

select doc_id
from {{ ref('tiers') }}
anti join (from {{ ref('near_duplicates') }} where may_be_in_shard(doc_id)) using (doc_id)
