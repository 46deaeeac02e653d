-- One row per signed document that takes part. Its tier joins here, so that a new tier signs nothing again.
{{ config(scope='shard', materialized='view') }}

select signed.* replace (signed.scope || if({{ var('by_tier') }}, coalesce(entrants.tier, ''), '') as scope)
from {{ sources.candidates('signatures') }} as signed
inner join {{ ref('entrants') }} as entrants using (doc_id)
