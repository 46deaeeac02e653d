-- One row per extracted document and way of post-scraping it: the first rule that drops it, if any.
{{ config(scope='shard') }}

select
    doc_id,
    post_scraping,
    case
        when language is null then 'empty'
        when not {{ web.is_in_language('language', 'language_score') }} then 'language'
        else failed_rules({{ web.checks() }})[1]
    end as reason
from {{ ref('signals') }}
