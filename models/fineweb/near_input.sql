-- One row per document that is signed for deduplication within its collection.
{{ config(scope='shard', materialized='view') }}

select doc_id, url, collection, text from {{ ref('likely' if var('deduplicate_first') else 'redacted') }}
