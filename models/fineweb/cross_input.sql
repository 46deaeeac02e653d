-- One row per document that is signed for deduplication across collections.
{{ config(scope='shard', materialized='view') }}

select doc_id, tier, text
from {{ ref('redacted') }}
inner join {{ ref('tiers') }} using (doc_id)
where tier is distinct from 'low' and not is_other_variety
