-- One row per document whose likeliest language is ours, however unsure: the language's threshold reads no text.
{{ config(scope='shard', materialized='view') }}

select scraped.*, languages.language, languages.language_score
from {{ ref('scraped') }} as scraped
inner join {{ ref('languages') }} as languages on scraped.doc_id = languages.doc_id
where languages.language = {{ var('language') }}
