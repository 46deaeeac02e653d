-- One row per line that goes, in the order that lets a shard find its own.
{{ config(scope='corpus') }}

select doc_id, line_no from {{ ref('repeats') }} order by doc_id, line_no
