-- One row per cut, in the order that lets a shard find its own.
{{ config(scope='corpus') }}

select doc_id, start_byte, end_byte from {{ ref('spans') }} order by doc_id, start_byte
