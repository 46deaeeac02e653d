-- One row per duplicate: the first document with its key.
{{ config(scope='corpus', unique='doc_id') }}

select doc_id, duplicate_of from {{ ref('matches') }} order by doc_id
