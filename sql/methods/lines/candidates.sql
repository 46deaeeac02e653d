-- One row per hashed line of a document that takes part.
{{ config(scope='shard', materialized='view') }}

select * from {{ sources.candidates('hashes') }}
