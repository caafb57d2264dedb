"""The API's reference at `/docs`, which is `page.html` filled in from the OpenAPI description."""
