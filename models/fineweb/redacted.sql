-- One row per formatted document, without e-mail and public IP addresses.
{{ config(scope='shard', materialized='view') }}

{{ sources.redacted('formatted', 'pii', ['collection']) }}
