"""The customer's terms: what a glossary holds, how it is matched, and which entries to propose."""
