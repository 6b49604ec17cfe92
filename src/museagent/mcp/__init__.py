"""The agent's tools as an MCP server. It needs the "mcp" extra."""
