-- One row per fingerprinted document that takes part.
{{ config(scope='shard', materialized='view') }}

select arrival, md5_number_lower(scope) as scope, bits from {{ sources.candidates('fingerprints') }}
