-- One row per document that takes part.
{{ config(scope='shard', materialized='view') }}

select doc_id, arrival, {{ sources.scope() }} as scope, text
from {{ sources.candidates(var('source'), true) }}
where length(text) > {{ var('min_document_chars') }}
