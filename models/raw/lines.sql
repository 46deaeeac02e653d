-- One row per line.
{{ config(scope='shard', materialized='view') }}

with unnested as (
    select
        doc_id,
        line_ends,
        generate_subscripts(lines, 1)::integer as line_no,
        unnest(lines) as text
    from {{ ref('raw.records') }}
)

select
    doc_id,
    line_no,  -- from 1
    text,
    line_ends[line_no] as line_end,  -- LF or CR LF; on a last line also CR or nothing
    length(text)::integer as line_chars,
    strlen(text)::integer as line_bytes
from unnested
