-- One row per document of the source that overlaps no benchmark. Only these can stand for a duplicate.
{{ config(scope='shard', materialized='view') }}

select doc_id
from {{ sources.usable(var('source')) }}
{% if var('contamination_benchmarks') %}
where doc_id not in (select overlap.doc_id from {{ ref('contamination_overlaps') }} as overlap)
{% else %}
where {{ not_run('contaminated', 'no benchmark was given (dedup.contamination_benchmarks)') }} is null
{% endif %}
