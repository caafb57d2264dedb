"""Excel's workbooks."""

from liveqe.logs.spreadsheet.reading import cells_of, open_book, read_spreadsheet
lazy from liveqe.logs.spreadsheet.writing import mark_spreadsheet, write_spreadsheet

__all__ = ["cells_of", "mark_spreadsheet", "open_book", "read_spreadsheet", "write_spreadsheet"]
