-- One row per trimmed document: its long and short lines, and whether it passes the length filter.
{{ config(scope='shard') }}

with bins as (
    select
        doc_id,
        count(*) as line_count,
        count_if(line_chars >= {{ var('long_line_chars') }}) as long_lines,
        sum(line_chars) as all_chars,
        sum(if(line_chars >= {{ var('long_line_chars') }}, line_chars, 0)) as long_chars
    from {{ ref('oscar.trimmed_lines') }}
    group by doc_id
)

select
    *,
    {% if var('length_filter') == 'code' %}
    long_chars >= {{ var('min_long_share') }} * all_chars as is_mostly_long
    {% else %}
    long_lines >= line_count - long_lines as is_mostly_long
    {% endif %}
from bins
