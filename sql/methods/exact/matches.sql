-- One row per document whose key an earlier one has.
{{ config(scope='bucket', key='hash') }}

with firsts as (
    select hash, min(arrival) as first_arrival, arg_min(doc_id, arrival) as duplicate_of
    from {{ ref('candidates') }}
    group by hash
    having count(*) > 1
)

select doc_id, duplicate_of
from {{ ref('candidates') }}
inner join firsts using (hash)
where arrival > first_arrival
