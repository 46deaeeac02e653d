-- One row per document that passes the language rule.
{{ config(scope='shard', materialized='view') }}

select doc_id, text from {{ ref('likely') }} where {{ web.is_in_language('language', 'language_score') }}
