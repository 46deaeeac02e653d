-- One row per document that takes part in it.
{{ config(scope='shard', materialized='view') }}

select doc_id from {{ ref('filtered') }} where
    {{ sql('is_in_language' if var('deduplicate_first') else 'len(reasons) = 0') }}
