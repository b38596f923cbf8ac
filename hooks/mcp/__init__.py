"""The MCP server. Only this package loads the SDK."""
