-- One row per document read: whether it is kept, and why not. The first reason gives the funnel.
{{ config(scope='shard') }}

with judged as (
    select
        doc_id,
        compact([case when near.duplicate_of is not null then 'near_duplicate' end]) as as_duplicate,
        {{ sql('as_duplicate || filtered.reasons' if var('deduplicate_first')
            else 'filtered.reasons || as_duplicate') }}
        || compact([case when {{ web.is_other_variety() }} then 'variety' end])
        {% if not var('classify_first') %}|| compact([case when tiers.tier = 'low' then 'low_quality' end]){% endif %}
        || compact([case when across.duplicate_of is not null then 'cross_duplicate' end]) as reasons,
        coalesce(near.duplicate_of, across.duplicate_of) as duplicate_of,
        tiers.tier,
        token_counts.tokens,
        coalesce(clusters.cluster_size, 1) as cluster_size
    from {{ ref('filtered') }} as filtered
    left join {{ ref('tiers') }} as tiers using (doc_id)
    left join {{ ref('varieties') }} as varieties using (doc_id)
    left join {{ ref('token_counts') }} as token_counts using (doc_id)
    left join (from {{ ref('near_duplicates') }} where may_be_in_shard(doc_id)) as near using (doc_id)
    left join (from {{ ref('clusters') }} where may_be_in_shard(doc_id)) as clusters using (doc_id)
    {% if var('across_collections') %}
    left join (from {{ ref('cross_duplicates') }} where may_be_in_shard(doc_id)) as across using (doc_id)
    {% else %}
    left join (select null::bigint as doc_id, null::bigint as duplicate_of) as across using (doc_id)
    {% endif %}
)

select doc_id, len(reasons) = 0 as kept, reasons, duplicate_of, tier, tokens, cluster_size
from judged
