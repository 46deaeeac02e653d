-- One row per duplicate: the kept document that stands for it, and their estimated similarity if it was verified.
{{ config(scope='corpus', unique='doc_id') }}

{{ sources.named('clusters') }}
