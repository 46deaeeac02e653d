-- One row per document read: all that it fails before deduplication, in order.
{{ config(scope='shard') }}

with judged as (
    select
        doc_id,
        urls.reasons || compact([records.failure]) as earlier,
        {{ web.is_in_language('languages.language', 'languages.language_score') }} as is_in_language,
        failed_rules(checks.checks) as failed
    from {{ ref('raw.records') }} as records
    inner join {{ ref('urls') }} as urls using (doc_id)
    left join {{ ref('languages') }} as languages using (doc_id)
    left join {{ ref('checks') }} as checks using (doc_id)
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
