-- One row per document that passes every filter.
{{ config(scope='shard', materialized='view') }}

select doc_id from {{ ref('filtered') }} where len(reasons) = 0
