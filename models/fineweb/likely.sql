-- One row per document whose likeliest language is ours, however unsure: the language's threshold reads no text.
{{ config(scope='shard', materialized='view') }}

with ours as (
    select doc_id, language, language_score from {{ ref('languages') }} where language = {{ var('language') }}
)

select scraped.*, ours.language, ours.language_score
{% if (var('min_line_letters') or var('drop_repeated_lines')) and var('repair') and ships('scraped') %}
-- The others are left out first, which spares post-scraping them again.
from {{ inline('scraped', extracted='(from ' ~ ref('extracted') ~ ' semi join ours using (doc_id))') }} as scraped
{% else %}
from {{ ref('scraped') }} as scraped
{% endif %}
inner join ours on scraped.doc_id = ours.doc_id
