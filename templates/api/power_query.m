let
    Answer = Json.Document(Web.Contents("{{ address }}", [ManualStatusHandling = {404}])),
    Problem = Answer[problems]{0},
    Data = if Record.HasFields(Answer, "problems") then error Problem[message] & " " & Problem[fix] else Answer,
    Types = [text = type text, integer = Int64.Type, number = type number, boolean = type logical, date = type date, datetime = type datetime],
    Texts = Table.FromRows(Data[rows], List.Transform(Data[columns], each [name])),
    Wanted = List.Transform(Data[columns], each {[name], Record.Field(Types, Record.Field(_, "type"))})
in
    Table.TransformColumnTypes(Texts, Wanted, "en-US")
