-- One row per likely document: each filter's rules in order, with their values and bounds.
{{ config(scope='shard', materialized='view') }}

select doc_id, {{ var('language') }} as language, {{ web.checks() }} as checks
from {{ ref('signals') }}
