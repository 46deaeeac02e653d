-- One row per document that has a long line: the span left once its short head and tail are cut.
{{ config(scope='shard') }}

select
    doc_id,
    min(line_no) as first_line_no,
    max(line_no) as last_line_no
from {{ ref('raw.lines') }}
where line_chars > {{ var('short_line_chars') }}
group by doc_id
