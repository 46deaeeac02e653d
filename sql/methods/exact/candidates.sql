-- One row per hashed document that takes part.
{{ config(scope='shard', materialized='view') }}

select * from {{ sources.candidates('hashes') }}
