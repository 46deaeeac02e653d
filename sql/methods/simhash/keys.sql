-- One row per distinct fingerprint and pair of its blocks. With two more blocks than bits may differ, duplicates
-- agree in some pair.
{{ config(scope='corpus', materialized='view') }}
{% set blocks = var('max_distance') + 2 %}

with blocks as (
    select bit_no % {{ blocks }} as block, bit_or(1::ubigint << bit_no::ubigint) as mask
    from range(64) as bits (bit_no)
    group by block
)

select arrival, bits, hash(scope, one.block, other.block, bits & (one.mask | other.mask)) as key, scope
from {{ ref('equals') }}
cross join blocks as one
inner join blocks as other on one.block < other.block
where arrival = leader
