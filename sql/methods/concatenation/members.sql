-- One row per document that is in a group.
{{ config(scope='shard', materialized='view') }}

select doc_id, arrival, {{ sources.scope() }} || chr(0) || ({{ sql(var('group')) }}) as name, {{ sql(var('order')) }}
    as place, text
from {{ sources.candidates(var('source'), true) }}
where name is not null
