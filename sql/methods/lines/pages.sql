-- One row per scope: how many of its documents take part.
{{ config(scope='corpus') }}

select scope, count(distinct doc_id) as pages from {{ ref('candidates') }} group by scope
