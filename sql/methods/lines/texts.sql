-- One row per document that loses a line: what is left of it.
{{ config(scope='shard') }}

with losses as (
    select doc_id, list(line_no) as line_nos
    from {{ ref('removed') }}
    where may_be_in_shard(doc_id)
    group by doc_id
)

select doc_id, len(line_nos) as removed_lines, without_lines(text, line_nos) as text
from {{ ref(var('source')) }}
inner join losses using (doc_id)
