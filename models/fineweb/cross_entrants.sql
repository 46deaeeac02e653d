-- One row per document that takes part in deduplication across collections, with its tier.
{{ config(scope='shard', materialized='view') }}

select doc_id, tiers.tier
from {{ ref('filtered') }} as filtered
left join {{ ref('tiers') }} as tiers using (doc_id)
left join {{ ref('varieties') }} as varieties using (doc_id)
anti join (from {{ ref('near_duplicates') }} where may_be_in_shard(doc_id)) using (doc_id)
where len(filtered.reasons) = 0 and tiers.tier is distinct from 'low' and not {{ web.is_other_variety() }}
