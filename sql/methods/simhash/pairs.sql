-- One row per pair of fingerprints that are near enough.
{{ config(scope='bucket', key='key', only_repeats=true) }}

select distinct later.arrival, earlier.arrival as leader
from {{ ref('keys') }} as later
inner join {{ ref('keys') }} as earlier on later.key = earlier.key and later.scope = earlier.scope
where earlier.arrival < later.arrival and bit_count(xor(later.bits, earlier.bits)) <= {{ var('max_distance') }}
