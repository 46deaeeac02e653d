-- One row per line that could go.
{{ config(scope='shard') }}

with split as (
    select
        doc_id,
        {{ sources.scope() }} as scope_name,
        md5_number_lower(scope_name) as scope,
        split_lines(composed_text(text)) as lines
    from {{ sources.usable(var('source')) }}
),

lines as (
    select doc_id, scope_name, scope, generate_subscripts(lines, 1)::integer as line_no, unnest(lines) as line
    from split
),

compared as (
    {% if var('rule') == 'first' %}
    from lines
    {% else %}
    -- Few lines need trimming, and looking at their ends is quicker.
    select * replace (
        if(regexp_matches(line, '^[\s\v\pZ]') or regexp_matches(line, '[\s\v\pZ]$'), trim_spaces(line), line) as line
    )
    from lines
    {% endif %}
)

select doc_id, line_no, scope, md5(scope_name || chr(0) || line)::uuid as hash
from compared
where length(line) >= {{ var('min_chars') }}
