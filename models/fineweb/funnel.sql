-- One row per collection, and null for all, and stage: what is left after it. Tokens are known once filtering is done.
{% set early = ['read', 'url', 'extraction', 'post_scraping', 'language'] %}
{% set filtering = ['near_duplicate'] + var('filters') if var('deduplicate_first')
    else var('filters') + ['near_duplicate'] %}
{% set scoring = ['low_quality'] %}
{% set later = filtering + (['variety'] if var('variety_model') else []) %}
{% set stages = early + (scoring + later if var('classify_first') else later + scoring)
    + (['cross_duplicate'] if var('across_collections') else []) %}

with fates as (
    select
        collection,
        coalesce(list_position({{ stages }}, stage_of(reasons[1])), {{ stages | length + 1 }}) as dropped_at,
        count(*) as documents,
        sum(tokens) as tokens
    from {{ ref('verdicts') }}
    inner join {{ ref('raw.records') }} using (doc_id)
    group by all
),

stages as (select unnest({{ stages }}) as stage, generate_subscripts({{ stages }}, 1) as stage_no),

entries as (
    select collection, sum(records) as entries from {{ ref('raw.files') }} group by rollup (collection)
),

remaining as (
    select
        collection,
        stage_no,
        stage,
        sum(if(dropped_at > stage_no, documents, 0)) as documents,
        if(stage_no >= {{ stages.index(var('filters')[-1]) + 1 }}, sum(if(dropped_at > stage_no, tokens, 0)), null)
            as tokens
    from fates
    cross join stages
    group by stage_no, stage, rollup (collection)
)

select
    remaining.collection,
    stage_no,
    stage,
    if(stage_no = 1, entries.entries, documents) as entries,  -- at first every record, of whatever type
    documents,
    tokens
from remaining
inner join entries on remaining.collection is not distinct from entries.collection
order by remaining.collection asc nulls first, stage_no asc
