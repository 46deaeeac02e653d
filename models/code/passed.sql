-- One row per file that passes every filter. Only these can stand for a duplicate.
{{ config(scope='shard', materialized='view') }}

select doc_id from {{ ref('filtered') }} where len(reasons) = 0
