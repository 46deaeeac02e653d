-- One row per kept document that has duplicates.
{{ config(scope='corpus') }}

select
    duplicate_of as doc_id,
    count(*) + 1 as cluster_size  -- itself included
from {{ ref('duplicates') }}
group by duplicate_of
order by duplicate_of
