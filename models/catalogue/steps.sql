-- One row per collection and step: the documents and bytes that go in and come out.

select
    collection,
    step_no,
    step,
    count(*) as documents_in,
    count(bytes_out) as documents_out,
    sum(bytes_in) as bytes_in,
    coalesce(sum(bytes_out), 0) as bytes_out
from {{ ref('trail') }}
group by collection, step_no, step
order by collection, step_no
