-- Long lines that the model is least sure of.
select label, probability, raw_lines.text
from oscar.lines as measured
inner join raw.lines as raw_lines using (doc_id, line_no)
where measured.line_chars > 100
order by probability
limit 20
