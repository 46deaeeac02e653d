-- One row per candidate: the first that has its very fingerprint. Only those firsts are searched further.
{{ config(scope='bucket', key='bits') }}

select *, min(arrival) over (partition by scope, bits) as leader
from {{ ref('candidates') }}
