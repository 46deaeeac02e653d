-- One row per duplicate: the first document of its component.
{{ config(scope='corpus', unique='doc_id') }}

{{ sources.named('clusters') }}
