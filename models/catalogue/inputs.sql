-- One row per document of the source, with its collection's language if it has none.
{{ config(scope='shard', materialized='view') }}

select {{ sources.passed_on(['bytes', 'words', 'line_identifications']) }}
from (
    select * replace (coalesce(language, {{ sources.looked_up('languages', 'collection') }}) as language)
    from (
        from {{ sources.usable(var('source')) }}
        union all by name
        select null::varchar as language, null::varchar as title, null::json as fields where false
    )
)
