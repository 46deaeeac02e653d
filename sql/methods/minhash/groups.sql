-- One row per document and band in which it equals an earlier document: the first of those leads the group.
{{ config(scope='bucket', key='hash', only_repeats=true) }}

with leaders as (
    select hash, band, min(arrival) as leader
    from {{ ref('bands') }}
    group by hash, band
    having count(*) > 1
)

select arrival, leader, band
from {{ ref('bands') }}
inner join leaders using (hash, band)
where arrival > leader
