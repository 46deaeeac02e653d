-- One row per scored document: its tier of quality, or null without a classifier, and its variety.
{{ config(scope='shard', materialized='view') }}

select
    doc_id,
    tokens,
    coalesce(variety != nullif({{ var('variety') }}, ''), false) as is_other_variety,
    case
        when quality_label is null then null
        else coalesce(
            {{ sources.looked_up('quality_tiers', 'quality_label') }},
            error('The variable quality_tiers gives no tier for the label ' || quality_label || '.')
        )
    end as tier
from {{ ref('scores') }}
inner join {{ ref('varieties') }} using (doc_id)
