-- What each input gave.
select path, records, documents, skipped, problems
from raw.files
order by path
