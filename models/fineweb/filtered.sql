-- One row per document read: all that it fails before deduplication, in order.
{{ config(scope='shard') }}

with judged as (
    select
        doc_id,
        urls.reasons || compact([records.failure]) as earlier,
        {{ web.is_in_language('languages.language', 'languages.language_score') }} as is_in_language,
        {% if var('classify_first') %}
        compact([case when tiers.tier = 'low' then 'low_quality' end]) || failed_rules(checks.checks) as failed
        {% else %}
        failed_rules(checks.checks) as failed
        {% endif %}
    from {{ ref('raw.records') }} as records
    inner join {{ ref('urls') }} as urls using (doc_id)
    left join {{ ref('languages') }} as languages using (doc_id)
    left join {{ ref('checks') }} as checks using (doc_id)
    {% if var('classify_first') %}left join {{ ref('tiers') }} as tiers using (doc_id){% endif %}
)

select
    doc_id,
    coalesce(is_in_language, false) as is_in_language,
    case
        when len(earlier) > 0 then earlier
        when is_in_language is null then ['empty']
        when is_in_language then failed
        else ['language']
    end as reasons
from judged
